//go:build unix

package process

import (
	"context"
	"os/exec"
	"syscall"
)

// Shell prepares a command line. Ending ctx ends all that it started.
func Shell(ctx context.Context, line string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", line)
	Detach(cmd)
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	return cmd
}

// Detach gives a command a session of its own, out of the terminal's reach.
func Detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }
