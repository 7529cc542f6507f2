package sandbox

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const (
	maxTasks      = 64
	countInterval = 20 * time.Millisecond
)

// limitTasks stops code that starts too many processes and threads. The driver
// also asks the kernel to limit them, but the kernel exempts root, as which CI often runs.
func limitTasks(ctx context.Context, pid int, stop context.CancelCauseFunc) {
	ticker := time.NewTicker(countInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			if countTasks(strconv.Itoa(pid)) > maxTasks {
				stop(fmt.Errorf("stopped for starting over %d processes and threads", maxTasks))
			}
		}
	}
}

// countTasks counts a process's threads and its descendants', up to just past the limit. Without /proc it is 0.
func countTasks(pid string) int {
	count := 0
	for pending := []string{pid}; len(pending) > 0 && count <= maxTasks; pending = pending[1:] {
		lists, _ := filepath.Glob("/proc/" + pending[0] + "/task/*/children")
		count += len(lists)
		for _, list := range lists {
			children, _ := os.ReadFile(list) // A task may end at any moment.
			pending = append(pending, strings.Fields(string(children))...)
		}
	}
	return count
}
