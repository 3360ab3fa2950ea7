package event_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parallax/parallax/session/event"
)

func TestAFileThatIsTooLargeIsNotOpened(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.jsonl")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, event.MaxFileSize+1)); err != nil {
		t.Fatal(err)
	}
	if _, err := event.OpenFile(path); !strings.Contains(fmt.Sprint(err), "larger than 256 MiB") {
		t.Errorf("got %v", err)
	}
}
