package lambda

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"time"

	"github.com/lensgate/lensgate/internal/state/journal"
)

// A call is a request that somebody is waiting for, under the job that serves it.
type call struct {
	Job     string    `json:"job"`
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`
}

// isRepeatedAt reports whether the same request, made at some time, is only the caller trying
// again. The AWS CLI does that when it has waited a minute, by when the first may just have ended.
func (c call) isRepeatedAt(now time.Time) bool {
	const longestInvocation, patience, pause = 15 * time.Minute, 55 * time.Second, 30 * time.Second
	if c.Ended.IsZero() {
		return now.Sub(c.Started) < longestInvocation
	}
	return c.Ended.Sub(c.Started) > patience && now.Sub(c.Ended) < pause
}

// joinOrStartJob returns the job of a request: a new one, or that of the call which it repeats, whose
// review it then shares. If the store fails, the job is new, and the review will say so.
func (inv *invocation) joinOrStartJob(ctx context.Context, req request) (job string, end func()) {
	text, _ := json.Marshal(req) // plain values cannot fail
	prefix := fmt.Sprintf("jobs/calls/%.12x/", sha256.Sum256(text))
	for {
		c, key, err := inv.claim(ctx, prefix)
		if errors.Is(err, fs.ErrExist) {
			continue // another invocation was first
		}
		if err != nil {
			return journal.NewID(), func() {}
		}
		if !c.Ended.IsZero() {
			return c.Job, func() {} // Recording a later end would make each further request count as a repeat too.
		}
		return c.Job, func() {
			c.Ended = time.Now()
			_ = inv.putJSON(ctx, key, c) // If this fails, the call counts as under way until an invocation's time is up.
		}
	}
}

// claim returns the last of a numbered series of calls if that is being repeated, and else adds one.
func (inv *invocation) claim(ctx context.Context, prefix string) (c call, key string, err error) {
	keys, err := inv.store.List(ctx, prefix)
	if err != nil {
		return c, "", err
	}
	number := 0
	if len(keys) > 0 {
		key = keys[len(keys)-1]
		err := inv.getJSON(ctx, key, &c)
		if err != nil || c.isRepeatedAt(time.Now()) {
			return c, key, err
		}
		number, err = strconv.Atoi(path.Base(key))
		if err != nil {
			return c, "", err
		}
	}
	c = call{Job: journal.NewID(), Started: time.Now()}
	key = fmt.Sprintf("%s%09d", prefix, number+1)
	data, _ := json.Marshal(c)
	return c, key, inv.store.Create(ctx, key, data)
}
