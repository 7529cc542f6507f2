package sandbox

import (
	"os"
	"os/exec"
	"syscall"
)

func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// killGroup ends the program alone: Windows cannot signal a group to die.
func killGroup(leader *os.Process) error { return leader.Kill() }

// askGroupToEnd does nothing, as Windows has no such request for a program without a window.
func askGroupToEnd(*os.Process) {}

// startWatched has no watchdog here: a program outlives us if we are killed.
func startWatched(cmd *exec.Cmd) error { return cmd.Start() }

func forget(*exec.Cmd) {}
