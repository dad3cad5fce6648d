package command

import (
	"os/exec"
	"strconv"
)

// endGroup ends a program and all that it started. Once it has been waited for, its
// id may be another's, so what it left running stays.
func endGroup(cmd *exec.Cmd) error {
	if cmd.ProcessState != nil {
		return nil
	}
	return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
}
