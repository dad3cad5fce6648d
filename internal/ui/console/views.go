package console

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/ui/desk"
)

// A view is a snapshot with its regions and who wrote its lines. It does not change once it is made.
type view struct {
	*desk.Snapshot
	regions *app.RegionMap
	authors map[string][]app.Authorship

	fingerprint string // of the change, taken before it was read
	tracked     string // the point in the journal up to which regions has followed the findings
	events      int    // how many the journal had
	wasIdle     bool   // no review or fix was running
	checked     time.Time
	// selection is set if the view is of something other than the branch's commits or all of its work.
	selection bool
	// outdated says why the change could not be read again, if the view may be behind it.
	outdated error
}

// views keeps the one view that every tab is made from, and the older ones that open
// pages of changes still refer to.
type views struct {
	desk     *desk.Desk
	lifetime context.Context

	reading sync.Mutex // is held while the change is read, which can take seconds
	newest  *view

	mu   sync.Mutex
	kept []*view // the newest last
}

// present returns the change as it is now, and reads it again only if it has moved. If it
// cannot be read, the last view stands, marked as outdated. There is an error only if there is none.
func (vs *views) present() (*view, error) {
	vs.reading.Lock()
	defer vs.reading.Unlock()
	v, err := vs.update(vs.newest)
	if err == nil {
		vs.newest = v
		vs.replaceKept(v)
		return v, nil
	}
	if vs.newest == nil {
		return nil, err
	}
	last := *vs.newest
	last.outdated = err
	return &last, nil
}

// update returns the present view. If the content is that of the last one, only the findings are followed again.
func (vs *views) update(last *view) (*view, error) {
	ctx, d, e := vs.lifetime, vs.desk, vs.desk.Engine()
	target, err := d.Resolve(ctx)
	if err != nil {
		return nil, err
	}
	v := &view{checked: time.Now()}
	v.fingerprint, err = d.Fingerprint(ctx, target)
	if err != nil {
		return nil, err
	}
	if err := v.readJournalPoint(ctx, e.Journal, last); err != nil {
		return nil, err
	}

	if last != nil && last.fingerprint == v.fingerprint {
		v.Snapshot, v.regions, v.authors = last.Snapshot, last.regions, last.authors
		v.selection = last.selection
		if v.tracked != last.tracked {
			v.regions, err = e.Retrack(ctx, *last.regions, target)
		}
		return v, err
	}
	v.selection = d.IsSelection(ctx, target)
	v.Snapshot, err = d.Scoped(ctx, target, "", nil)
	if err != nil {
		return nil, err
	}
	v.regions, err = d.Regions(ctx, e, target)
	if err != nil {
		return nil, err
	}
	v.authors, err = d.Authors(ctx, e, target, v.regions)
	return v, err
}

// readJournalPoint takes over the last view's point if nothing has been recorded or running since.
// That spares each request the decoding of every report.
func (v *view) readJournalPoint(ctx context.Context, j *journal.Journal, last *view) error {
	events, err := j.CountEvents(ctx)
	if err != nil {
		return err
	}
	v.events = events
	if last != nil && last.events == events && last.wasIdle {
		v.tracked, v.wasIdle = last.tracked, true
		return nil
	}
	state, err := j.Load(ctx)
	if err != nil {
		return err
	}
	v.tracked, v.wasIdle = journalPoint(state), state.Holder == nil
	return nil
}

// journalPoint changes whenever something is recorded that can move or release a finding.
func journalPoint(state *journal.State) string {
	latest := ""
	if state.Latest() != nil {
		latest = state.Latest().ID
	}
	return fmt.Sprint(len(state.Reviews), latest, len(state.Waivers), len(state.Recovered), state.Mode)
}

// keep holds a view for a page that will ask for more of it.
func (vs *views) keep(v *view) {
	const most = 3
	vs.mu.Lock()
	defer vs.mu.Unlock()
	vs.kept = slices.DeleteFunc(vs.kept, func(other *view) bool { return other.Version == v.Version })
	vs.kept = append(vs.kept[max(len(vs.kept)-most+1, 0):], v)
}

// replaceKept gives the open pages of a version the findings of a newer view of it.
func (vs *views) replaceKept(v *view) {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	for i, other := range vs.kept {
		if other.Version == v.Version {
			vs.kept[i] = v
		}
	}
}

// byVersion returns the view that a page was made from, or the present one if it names none.
func (vs *views) byVersion(version string) (*view, error) {
	if version == "" {
		return vs.present()
	}
	vs.mu.Lock()
	i := slices.IndexFunc(vs.kept, func(v *view) bool { return v.Version == version })
	if i >= 0 {
		defer vs.mu.Unlock()
		return vs.kept[i], nil
	}
	vs.mu.Unlock()
	v, err := vs.present()
	if err == nil && v.Version != version {
		return nil, errors.New("the change has moved on since this page was made; refresh it")
	}
	return v, err
}
