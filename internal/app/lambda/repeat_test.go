package lambda

import (
	"testing"
	"time"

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
