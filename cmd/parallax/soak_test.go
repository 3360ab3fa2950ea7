//go:build soak

package main

func scaled(_, long int) int { return long }
