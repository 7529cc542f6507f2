// Package watch tells when files change, so that an idle screen need not poll.
package watch

import (
	"context"
	"path/filepath"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"
)

// settle lets a burst of writes, such as one commit, count as one change.
const settle = 20 * time.Millisecond

// Folder signals changes to the files in a folder, which need not exist yet, until ctx ends.
// With a name, only that file counts. Signals that nobody has taken merge into one.
func Folder(ctx context.Context, dir, name string) (<-chan struct{}, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	f := folder{watcher, dir, name}
	f.arm()
	changes := make(chan struct{}, 1)
	go f.forward(ctx, changes)
	return changes, nil
}

type folder struct {
	*fsnotify.Watcher
	dir, name string
}

// arm watches the folder, or else its nearest ancestor, to see it made.
func (f folder) arm() {
	for dir := f.dir; f.Add(dir) != nil && dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
	}
}

func (f folder) concerns(path string) bool {
	if filepath.Dir(path) == f.dir {
		return f.name == "" || filepath.Base(path) == f.name
	}
	return strings.HasPrefix(f.dir+string(filepath.Separator), path+string(filepath.Separator))
}

func (f folder) forward(ctx context.Context, changes chan<- struct{}) {
	defer f.Close()
	var due <-chan time.Time
	for {
		changed := false
		select {
		case <-ctx.Done():
			return
		case event := <-f.Events:
			changed = f.concerns(event.Name)
		case <-f.Errors:
			changed = true // events were lost
		case <-due:
			due = nil
			f.arm()
			select {
			case changes <- struct{}{}:
			default:
			}
		}
		if changed && due == nil {
			due = time.After(settle)
		}
	}
}
