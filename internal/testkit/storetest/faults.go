// Package storetest has a store that fails.
package storetest

import (
	"context"
	"errors"
	"sync/atomic"
	"syscall"

	"github.com/lensgate/lensgate/internal/state/store"
)

// A Fault carries out one call to a store, or makes it fail. since is 0 for the call at which
// the fault begins, negative before it, and positive after it.
type Fault func(since int64, writes bool, call func() error) error

var errInjected = errors.New("injected fault")

// Faults returns the ways in which a store fails, by name.
func Faults() map[string]Fault {
	return map[string]Fault{
		"one call fails": func(since int64, _ bool, call func() error) error {
			if since == 0 {
				return errInjected
			}
			return call()
		},
		"one answer is lost": func(since int64, _ bool, call func() error) error {
			err := call()
			if since != 0 {
				return err
			}
			return errInjected
		},
		"the disk fills": func(since int64, writes bool, call func() error) error {
			if since >= 0 && writes {
				return syscall.ENOSPC
			}
			return call()
		},
		"the store goes away": func(since int64, _ bool, call func() error) error {
			if since >= 0 {
				return errInjected
			}
			return call()
		},
	}
}

// Faulty is a store in which a fault sets in at one call.
type Faulty struct {
	store.Store
	fault Fault
	since atomic.Int64
}

// InjectFault returns a store whose fault sets in at a call, counted from 0.
func InjectFault(s store.Store, fault Fault, at int) *Faulty {
	faulty := &Faulty{Store: s, fault: fault}
	faulty.since.Store(int64(-at))
	return faulty
}

// Reached reports whether there were enough calls for the fault to set in.
func (s *Faulty) Reached() bool { return s.since.Load() > 0 }

func (s *Faulty) do(writes bool, call func() error) error {
	return s.fault(s.since.Add(1)-1, writes, call)
}

// Get implements [store.Store].
func (s *Faulty) Get(ctx context.Context, key string) (data []byte, err error) {
	get := func() error {
		data, err = s.Store.Get(ctx, key)
		return err
	}
	if err := s.do(false, get); err != nil {
		return nil, err
	}
	return data, nil
}

// List implements [store.Store].
func (s *Faulty) List(ctx context.Context, prefix string) (keys []string, err error) {
	list := func() error {
		keys, err = s.Store.List(ctx, prefix)
		return err
	}
	if err := s.do(false, list); err != nil {
		return nil, err
	}
	return keys, nil
}

// Put implements [store.Store].
func (s *Faulty) Put(ctx context.Context, key string, data []byte) error {
	return s.do(true, func() error { return s.Store.Put(ctx, key, data) })
}

// Create implements [store.Store].
func (s *Faulty) Create(ctx context.Context, key string, data []byte) error {
	return s.do(true, func() error { return s.Store.Create(ctx, key, data) })
}

// Delete implements [store.Store].
func (s *Faulty) Delete(ctx context.Context, key string) error {
	return s.do(false, func() error { return s.Store.Delete(ctx, key) })
}
