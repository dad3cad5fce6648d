package command

import (
	"os/exec"
	"strconv"
)

// endGroup ends a program and all that it started. Once the program has been waited for, another
// process may have its id, so nothing is killed then.
func endGroup(cmd *exec.Cmd) error {
	if cmd.ProcessState != nil {
		return nil
	}
	return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
}
