package journal

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"runtime"
	"syscall"
)

// A Process identifies the holder of a lease.
type Process struct {
	Machine string `json:"machine"`
	PID     int    `json:"pid"`
}

func thisProcess() *Process {
	// Containers share host names, and process ids mean nothing between them.
	host, _ := os.Hostname()
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	sum := sha256.Sum256(fmt.Append(nil, host, boot, namespace))
	return &Process{Machine: fmt.Sprintf("%x", sum[:8]), PID: os.Getpid()}
}

// hasExited is true only if the process is known to have ended.
func (p *Process) hasExited() bool {
	if p.Machine != thisProcess().Machine {
		return false
	}
	process, err := os.FindProcess(p.PID)
	if err != nil {
		return true
	}
	defer func() { _ = process.Release() }()
	if runtime.GOOS != "windows" && errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone) {
		return true
	}
	// A killed process stays a zombie until its parent collects it.
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", p.PID))
	// The state follows the command's name, which is in brackets and may itself contain any character.
	afterName := stat[bytes.LastIndexByte(stat, ')')+1:]
	return bytes.HasPrefix(afterName, []byte(" Z"))
}
