package mcpconn

import "runtime/debug"

// release is set by the linker in a release's archive.
var release string

// Version is the release that this build is, or else its module version, as the Go toolchain stamped it.
func Version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
