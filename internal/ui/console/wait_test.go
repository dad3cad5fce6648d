package console

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

// longestWait bounds every wait of these tests. Only a hang takes so long.
const longestWait = time.Minute

// await waits for a condition. If that never holds, it ends the test, and says what was awaited and how things stand.
func await(t testing.TB, what string, condition func() bool, describeState func() string) {
	t.Helper()
	deadline := time.Now().Add(longestWait)
	// Asking Chromium takes work, so the pauses grow.
	for pause := 10 * time.Millisecond; !condition(); pause = min(2*pause, 100*time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited %v for %s\n%s", longestWait, what, describeState())
			return
		}
		time.Sleep(pause)
	}
}

// receive waits for a channel's value. If none comes, it ends the test, and says what was awaited.
func receive[T any](t testing.TB, what string, channel <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-channel:
	case <-time.After(longestWait):
		t.Fatalf("waited %v for %s", longestWait, what)
	}
	return value
}

// A failureRecorder keeps the message with which a test would have ended.
type failureRecorder struct {
	testing.TB
	message string
}

func (r *failureRecorder) Fatalf(format string, args ...any) {
	r.message = fmt.Sprintf(format, args...)
}

func TestAWaitThatRunsOutSaysWhatWasAwaited(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // Its clock is simulated, so no real minute passes.
		recorder := &failureRecorder{TB: t}
		describeState := func() string { return "The page is blank." }
		await(recorder, "the gate", func() bool { return true }, describeState)
		assert.Equal(t, "a condition that holds", recorder.message, "")

		await(recorder, "the gate", func() bool { return false }, describeState)
		assert.Equal(t, "a condition that never holds", recorder.message, "waited 1m0s for the gate\nThe page is blank.")

		_ = receive(recorder, "the review to end", make(chan error))
		assert.Equal(t, "a silent channel", recorder.message, "waited 1m0s for the review to end")
	})
}
