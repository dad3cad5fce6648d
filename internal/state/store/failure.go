package store

import (
	"errors"
	"fmt"
)

// A failure is an operation that the store did not carry out.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// ReadFailed wraps the error of a Get or a List, so that [IsFailure] recognises it.
func ReadFailed(err error) error { return failure{fmt.Errorf("read the store: %w", err)} }

// WriteFailed wraps the error of a Put, a Create or a Delete, so that [IsFailure] recognises it.
func WriteFailed(err error) error { return failure{fmt.Errorf("write to the store: %w", err)} }

// IsFailure reports whether the store itself failed, so that it is worth trying again.
// A record that was read and found damaged is no such failure.
func IsFailure(err error) bool { return errors.As(err, new(failure)) }
