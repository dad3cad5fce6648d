// Package process holds what depends on the system in starting, running and ending a program.
package process

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
)

// ErrInterrupted is the cause with which an [Interruptible] context ends.
var ErrInterrupted = errors.New("interrupted")

// Interruptible returns a context that ends at the first signal to stop. A second
// signal ends the process at once.
func Interruptible() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		<-signals
		signal.Stop(signals)
		cancel(ErrInterrupted)
	}()
	return ctx
}
