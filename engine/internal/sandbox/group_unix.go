//go:build unix

package sandbox

import (
	"errors"
	"os"
	"syscall"
)

func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func killGroup(leader *os.Process) error {
	err := syscall.Kill(-leader.Pid, syscall.SIGKILL)
	if errors.Is(err, syscall.ESRCH) {
		return os.ErrProcessDone
	}
	return err
}

func askGroupToEnd(leader *os.Process) {
	_ = syscall.Kill(-leader.Pid, syscall.SIGTERM) // It may have ended already.
}
