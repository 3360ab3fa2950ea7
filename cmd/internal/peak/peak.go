// Package peak measures a command's memory, for the benchmarks.
package peak

import (
	"fmt"
	"os/exec"
	"strconv"
	"strings"
)

// Run runs a command, and returns what it printed and the memory of its largest process in MiB.
// It asks GNU time, since Linux starts a child's peak at its parent's.
func Run(work *exec.Cmd) (out []byte, mebibytes float64, err error) {
	cmd := exec.Command("time", append([]string{"--format", "\n%M"}, work.Args...)...)
	cmd.Dir, cmd.Env = work.Dir, work.Env
	if out, err = cmd.CombinedOutput(); err != nil {
		return out, 0, fmt.Errorf("%s: %w", cmd, err)
	}
	words := strings.Fields(string(out))
	kibibytes, err := strconv.ParseFloat(words[len(words)-1], 64)
	return out, kibibytes / 1024, err
}
