//go:build soak

package remote

func scaled(_, long int) int { return long }
