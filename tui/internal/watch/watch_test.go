package watch

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestAFolderIsFollowedFromBeforeItExists(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data", "sessions")
	changes, err := Folder(t.Context(), dir, "a.db")
	if err != nil {
		t.Fatal(err)
	}
	for _, change := range []func() error{
		func() error { return os.MkdirAll(dir, 0o755) },
		func() error { return os.WriteFile(filepath.Join(dir, "a.db"), nil, 0o644) },
	} {
		if err := change(); err != nil {
			t.Fatal(err)
		}
		select {
		case <-changes:
		case <-time.After(20 * time.Second):
			t.Fatal("the change was not signalled")
		}
	}
}

func TestOtherFilesAreNoConcern(t *testing.T) {
	f := folder{dir: filepath.FromSlash("/srv/data"), name: "a.db"}
	for path, want := range map[string]bool{"/srv/data/a.db": true, "/srv/data": true, "/srv/data/b.db": false, "/srv/dat": false} {
		if got := f.concerns(filepath.FromSlash(path)); got != want {
			t.Errorf("%s: got %v", path, got)
		}
	}
}
