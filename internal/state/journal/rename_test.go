package journal

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/lensgate/lensgate/internal/state/store"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/seeded"
)

// branches is a store with the reflogs of a repository.
type branches struct {
	store   store.Disk
	renames []Rename
}

func (b *branches) list(context.Context) ([]Rename, error) { return slices.Clone(b.renames), nil }

func (b *branches) open(name string) *Journal { return OpenLocal(b.store, "", Branch(name), b.list) }

// unaware opens a journal as the first release did.
func (b *branches) unaware(name string) *Journal { return Open(b.store, "", Branch(name)) }

func (b *branches) rename(from, to string) {
	b.reuse(to)
	at := time.Now().Truncate(time.Second)
	b.renames = append(b.renames, Rename{ID: fmt.Sprint(len(b.renames)), From: from, To: to, At: at})
}

func (b *branches) reuse(name string) {
	for i, r := range b.renames {
		b.renames[i].Reused = r.Reused || r.From == name
	}
}

func (b *branches) prune(t testing.TB) []string {
	journals, err := AllInStore(t.Context(), b.store, "", b.list)
	must(t, err)
	ids, err := Prune(t.Context(), journals, time.Now(), false)
	must(t, err)
	return ids
}

func TestEachBranchHasItsOwnReviewsInOrderWhateverItIsCalled(t *testing.T) {
	seeded.Check(t, func(rt *rapid.T) {
		dir, names := t.TempDir(), []string{"a", "b", "c"}
		subjects := rapid.SliceOfN(rapid.SampledFrom(names), 12, 12).Draw(rt, "branches")
		actions := rapid.SliceOfN(rapid.SampledFrom(append(names, "review", "review", "prune")), 12, 12).Draw(rt, "actions")
		synctest.Test(t, func(t *testing.T) {
			b, want := &branches{store: store.Disk(dir)}, map[string][]string{}
			for step, name := range subjects {
				time.Sleep(2 * time.Second)
				b.reuse(name)
				switch to := actions[step]; to {
				case name:
				case "review":
					addReviews(t, b.open(name), fmt.Sprint(step))
					want[name] = append(want[name], fmt.Sprint(step))
				case "prune":
					b.prune(t)
					for name, ids := range want {
						want[name] = ids[max(len(ids)-1, 0):]
					}
				default:
					b.rename(name, to)
					if len(want[name]) > 0 {
						want[to] = want[name]
					}
					delete(want, name)
				}
				for _, name := range names {
					what := fmt.Sprint(name, " after ", b.renames)
					assert.Equal(t, what, reviewsOf(t, b.open(name)), strings.Join(want[name], " "))
				}
			}
		})
	})
}

func TestTheClockPartsWhatTheFirstReleaseWroteAroundARename(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := &branches{store: store.Disk(t.TempDir())}
		addReviews(t, b.unaware("a"), "moved")
		addReviews(t, b.unaware("b"), "overwritten")
		b.rename("a", "b")
		b.reuse("a")
		time.Sleep(time.Minute)
		addReviews(t, b.unaware("b"), "later")
		addReviews(t, b.unaware("a"), "new")
		for range 2 {
			assert.Equal(t, "b", reviewsOf(t, b.open("b")), "moved later")
			assert.Equal(t, "a", reviewsOf(t, b.open("a")), "new")
			must(t, b.open("a").Append(t.Context(), Reopened{}), b.open("b").Append(t.Context(), Reopened{}))
		}
	})
}

func TestAReportThatTwoBranchesMayOwnStaysWhileEitherNeedsIt(t *testing.T) {
	b := &branches{store: store.Disk(t.TempDir())}
	addReviews(t, b.open("a"), "1", "2")
	b.renames = []Rename{{ID: "r", From: "a", To: "b", At: time.Unix(1, 0), Reused: true, Backdated: true}}
	addReviews(t, b.open("a"), "3")
	assert.Equal(t, "pruned", fmt.Sprint(b.prune(t)), "[1]")
	assert.Equal(t, "a", reviewsOf(t, b.open("a")), "2 3")
	assert.Equal(t, "b", reviewsOf(t, b.open("b")), "2")
}

func TestARecordedRenameOutlastsTheReflogAndMissesItsHistoryAloud(t *testing.T) {
	b := &branches{store: store.Disk(t.TempDir())}
	addReviews(t, b.open("a"), "1")
	b.rename("a", "b")
	addReviews(t, b.open("b"), "2")
	assert.Equal(t, "with no reflog", reviewsOf(t, b.unaware("b")), "1 2")
	must(t, os.RemoveAll(b.store.Locate(b.open("a").prefix)))
	_, err := b.open("b").Load(t.Context())
	assert.Contains(t, fmt.Sprint(err), "before the branch was renamed", "remove "+b.store.Locate(b.open("b").prefix))
}

func TestAReviewThatRunsThroughARenameHoldsTheNewNameAndCanBeStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, ctx := &branches{store: store.Disk(t.TempDir())}, t.Context()
		a := b.open("a")
		lease, err := a.Acquire(ctx, started("r"))
		must(t, err)
		defer lease.Release()
		b.rename("a", "b")
		time.Sleep(3 * leaseTimeout)
		_, err = b.open("b").Acquire(ctx, started("second"))
		assert.Contains(t, fmt.Sprint(err), "busy: review r ")
		state, err := b.open("b").Load(ctx)
		must(t, err, b.open("b").Stop(ctx, state.Holder, "enough"))
		<-lease.Context.Done()
		must(t, a.Append(ctx, Withdrawn{ID: "r"}))
		time.Sleep(3 * leaseTimeout)
		state, err = b.open("b").Load(ctx)
		assert.Equal(t, "afterwards", fmt.Sprint(state.Holder, state.Reviews, err), "<nil> [] <nil>")
	})
}
