//go:build unix

package command

import (
	"os/exec"
	"syscall"
)

// endGroup ends a program and all that it started. They cannot decline.
func endGroup(cmd *exec.Cmd) error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
