//go:build !soak

package remote

// scaled chooses the quick size of a test. The build tag soak chooses the long one.
func scaled(quick, _ int) int { return quick }
