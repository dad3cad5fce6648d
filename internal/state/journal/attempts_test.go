package journal

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lensgate/lensgate/internal/state/store"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

func TestEveryReviewThatMayHaveCalledAModelIsAnAttempt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, ctx := store.Disk(t.TempDir()), t.Context()
		j := Open(s, "owner/name", "topic")
		paid := clean("paid")
		paid.Usage.CostUSD = 2
		must(t, j.Append(ctx, started("paid")), j.Save(ctx, paid), j.Save(ctx, clean("eventless")))
		must(t, j.Append(ctx, started("died")), j.Save(ctx, Failed(*clean("died"), Died)))
		must(t, j.Append(ctx, started("running")))
		for _, id := range []string{"paused", "refused"} {
			start := started(id)
			start.Job = id
			must(t, j.Append(ctx, start))
			if id == "paused" {
				must(t, j.Keep(ctx, []byte("{}")))
			}
			must(t, j.Append(ctx, Withdrawn{ID: id}))
			time.Sleep(time.Minute)
		}
		attempts, err := Attempts(ctx, s, time.Now())
		must(t, err)
		text := ""
		for _, a := range attempts {
			text += fmt.Sprintf("%s $%v %t; ", a.Review, a.CostUSD, a.Unknown == "")
		}
		assert.Equal(t, "attempts, and whether their cost is known", text,
			"died $0 false; eventless $0 true; paid $2 true; paused $0 false; running $0 false; ")
	})
}
