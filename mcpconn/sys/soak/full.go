//go:build soak

package soak

const full = true
