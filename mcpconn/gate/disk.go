package gate

import (
	"errors"
	"io/fs"
	"os"
	"sync"

	"github.com/parallax/parallax/mcpconn/policy"
)

// disk is the file system as one decision sees it. It looks at each file once, and is safe for concurrent use.
type disk struct {
	readings []policy.Reading
	// guarded finds Parallax's own files, and the state folder that may lie within them.
	guarded func() (files []place, state place)

	entries, targets sync.Map
}

func newDisk(cfg *Config) *disk {
	d := new(disk)
	d.readings = d.readingsFrom(append([]string{cfg.Dir}, cfg.Roots...))
	d.guarded = sync.OnceValues(func() (files []place, state place) {
		for _, path := range cfg.Guarded {
			files = append(files, d.locate(path))
		}
		return files, d.locate(cfg.State)
	})
	return d
}

// entry is what is at a path.
type entry struct {
	// mayExist is also set where the gate is not permitted to look.
	mayExist bool
	// info is nil if there is nothing to see. It is that of a link itself, whose target is then in link.
	info fs.FileInfo
	link string
}

func (d *disk) entry(path string) entry {
	return remember(&d.entries, path, func() entry {
		info, err := os.Lstat(path)
		if err != nil {
			return entry{mayExist: errors.Is(err, fs.ErrPermission)}
		}
		found := entry{mayExist: true, info: info}
		if info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0 { // a junction of Windows is irregular
			found.link, _ = os.Readlink(path)
		}
		return found
	})
}

// target is the entry that a path leads to, through any link.
func (d *disk) target(path string) entry {
	if found := d.entry(path); found.info == nil || found.info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) == 0 {
		return found
	}
	return remember(&d.targets, path, func() entry {
		info, err := os.Stat(path)
		return entry{mayExist: err == nil || errors.Is(err, fs.ErrPermission), info: info}
	})
}

func remember(seen *sync.Map, path string, look func() entry) entry {
	found, known := seen.Load(path)
	if !known {
		found, _ = seen.LoadOrStore(path, look())
	}
	return found.(entry)
}
