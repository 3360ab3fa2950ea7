package whole

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/parallax/parallax/mcpconn/proc"
)

// scratchName is the start of a scratch folder's name, with the id of the process that made it.
const scratchName = ".parallax-scratch-%d-"

// Scratch makes a temporary folder in dir, which the caller must remove.
// It first removes those that killed processes have left there, so that they never build up.
func Scratch(dir string) (string, error) {
	entries, _ := os.ReadDir(dir) // A folder that cannot be listed may still be written to.
	for _, entry := range entries {
		var pid int
		if _, err := fmt.Sscanf(entry.Name(), scratchName, &pid); err == nil && !proc.Alive(pid) {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name())) // It may be another user's.
		}
	}
	return os.MkdirTemp(dir, fmt.Sprintf(scratchName, os.Getpid()))
}
