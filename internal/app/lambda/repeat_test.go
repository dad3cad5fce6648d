package lambda

import (
	"testing"
	"time"

	"github.com/lensgate/lensgate/internal/state/store"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

func TestARequestIsARepeatOnlyIfItsCallerCannotHaveHadTheAnswer(t *testing.T) {
	now := time.Now()
	ago := func(seconds time.Duration) time.Time { return now.Add(-seconds * time.Second) }
	for name, c := range map[string]struct {
		call
		want bool
	}{
		"still running":                       {call{Started: ago(61)}, true},
		"ended just after the caller gave up": {call{Started: ago(62), Ended: ago(1)}, true},
		"answered in time":                    {call{Started: ago(20), Ended: ago(1)}, false},
		"ended long ago":                      {call{Started: ago(500), Ended: ago(300)}, false},
		"killed long ago":                     {call{Started: ago(1000)}, false},
	} {
		assert.Equal(t, name, c.isRepeatedAt(now), c.want)
	}
}

func TestARepeatDoesNotKeepAnEndedCallAlive(t *testing.T) {
	ctx, req := t.Context(), request{Repository: "example/shop", PullRequest: 7, Fresh: true}
	inv := &invocation{store: store.Disk(t.TempDir())}
	first, end := inv.joinOrStartJob(ctx, req)
	end()
	second, _ := inv.joinOrStartJob(ctx, req)
	assert.Equal(t, "a call that was answered in time is shared", second == first, false)

	keys, err := inv.store.List(ctx, "jobs/calls/")
	assert.Equal(t, "error", err, nil)
	slow := call{Job: second, Started: time.Now().Add(-time.Hour), Ended: time.Now().Add(-time.Second)}
	assert.Equal(t, "error", inv.putJSON(ctx, keys[1], slow), nil)
	third, end := inv.joinOrStartJob(ctx, req)
	end()
	var after call
	assert.Equal(t, "error", inv.getJSON(ctx, keys[1], &after), nil)
	assert.Equal(t, "the repeat's job", third, second)
	assert.Equal(t, "its end is unchanged", after.Ended.Equal(slow.Ended), true)
}
