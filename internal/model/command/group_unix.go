//go:build unix

package command

import (
	"os/exec"
	"syscall"
)

// endGroup kills a program and all that it started, with a signal that they cannot ignore.
func endGroup(cmd *exec.Cmd) error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
