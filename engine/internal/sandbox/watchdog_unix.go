//go:build unix

package sandbox

import (
	"fmt"
	"io"
	"os/exec"
	"sync"
)

// watchdogScript remembers the last whole line, a list of process groups, and ends them when its input closes.
const watchdogScript = `trap '' HUP INT TERM
while read -r line; do groups=$line; done
for group in $groups; do kill -s KILL -- "-$group"; done`

// watchdog ends our programs, with their children, when we are killed and cannot do it ourselves.
// It is a shell that reads from a pipe of ours, which the system closes however we end.
var watchdog struct {
	sync.Mutex
	input  io.Writer
	groups map[int]bool
}

// startWatched starts a program that leads its own group. Forget must follow once the group has ended.
func startWatched(cmd *exec.Cmd) error {
	err := startWatchdog()
	if err != nil {
		return fmt.Errorf("its watchdog: %w", err)
	}
	err = cmd.Start()
	if err != nil {
		return err
	}
	watchdog.Lock()
	defer watchdog.Unlock()
	watchdog.groups[cmd.Process.Pid] = true
	tellWatchdog()
	return nil
}

func forget(cmd *exec.Cmd) {
	watchdog.Lock()
	defer watchdog.Unlock()
	delete(watchdog.groups, cmd.Process.Pid)
	tellWatchdog()
}

func startWatchdog() error {
	watchdog.Lock()
	defer watchdog.Unlock()
	if watchdog.input != nil {
		return nil
	}
	shell := exec.Command("/bin/sh", "-c", watchdogScript, "audition-watchdog")
	shell.Dir = "/"
	shell.Env = []string{}
	shell.SysProcAttr = ownGroup()
	input, err := shell.StdinPipe()
	if err != nil {
		return err
	}
	err = shell.Start()
	if err != nil {
		return err
	}
	watchdog.input = input
	watchdog.groups = map[int]bool{}
	return nil
}

func tellWatchdog() {
	var line []byte
	for group := range watchdog.groups {
		line = fmt.Appendf(line, "%d ", group)
	}
	// If somebody has ended the watchdog, we still stop our programs in every other case.
	_, _ = watchdog.input.Write(append(line, '\n'))
}
