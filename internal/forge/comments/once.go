package comments

import (
	"context"
	"errors"
	"time"

	"github.com/lensgate/lensgate/internal/forge"
)

// ErrUnconfirmed is in the error of a write that may have been carried out: its answer was
// lost, and the forge could not be asked.
var ErrUnconfirmed = errors.New("the forge could not be asked whether it has it")

// unconfirmed reads as the write's own error.
type unconfirmed struct{ error }

func (u unconfirmed) Unwrap() []error { return []error{u.error, ErrUnconfirmed} }

// Once makes a write that must not be doubled. If its answer is lost, it asks isThere, and
// repeats the write, up to some attempts in all, only if the forge does not have it.
func Once(ctx context.Context, attempts int, write func() error, isThere func() (bool, error)) error {
	const settling = time.Second
	for attempt := 1; ; attempt++ {
		err := write()
		if err == nil || forge.IsRefusal(err) {
			return err
		}
		select {
		case <-time.After(settling): // a write whose answer was lost may still be under way
		case <-ctx.Done():
			return unconfirmed{err}
		}
		there, readErr := isThere()
		switch {
		case readErr != nil:
			return unconfirmed{err}
		case there:
			return nil
		case attempt >= attempts:
			return err
		}
	}
}
