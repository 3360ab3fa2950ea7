//go:build soak

package session_test

func scaled(_, long int) int { return long }
