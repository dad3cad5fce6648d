package stories

import "slices"

// This file is the model of the rules. It knows the code as sites and spots, and what a
// lens was shown and said. It knows nothing of ids, anchors, reports or caches.

// A claim is a blocker that was reported on one spot.
type claim struct {
	spot     spot
	critical bool
	seenOn   []string // the trees on which it was reported
	// edited is set once its lens has read other code in its place, with the claim before it.
	edited bool
	// resolved is set once its lens has said so of another tree, and byGuard if that was the truth.
	resolved, byGuard bool
}

type waiver struct {
	spot              spot
	critical, expired bool
}

// A refutation holds while the text that the check read is the same.
type refutation struct{ file, library string }

// site is all that is known of one site.
type site struct {
	claims      []*claim
	waivers     []waiver
	refutations []refutation
	// varied is set once it has been reported in other words or at another severity, which
	// may have made more findings of it than a waiver covers, or waived with its lines gone.
	varied bool
	// reopened is set once it has been reported after its lens had resolved it.
	reopened bool
	// heard has the last hearing on each tree.
	heard map[string]hearing
}

// report is rule 1: a report opens a claim, and no milder word weakens it.
func (s *site) report(at spot, critical bool, tree string) {
	i := slices.IndexFunc(s.claims, func(c *claim) bool { return c.spot == at })
	if i < 0 {
		i, s.claims = len(s.claims), append(s.claims, &claim{spot: at})
	}
	c := s.claims[i]
	s.reopened = s.reopened || c.resolved
	c.critical, c.seenOn = c.critical || critical, append(c.seenOn, tree)
	c.edited, c.resolved, c.byGuard = false, false, false
}

// A hearing is one call in which a lens was shown a site's open finding, and answered.
type hearing struct{ readItsFile, resolved, sawGuard bool }

// hear is the rest of rule 1.
func (s *site) hear(now spot, tree string, h hearing) {
	if s.heard == nil {
		s.heard = map[string]hearing{}
	}
	s.heard[tree] = h
	for _, c := range s.claims {
		switch {
		case slices.Contains(c.seenOn, tree):
		case c.spot != now && h.readItsFile:
			c.edited = true
		case h.resolved:
			// What its lens had already resolved with no guard does not come to depend on one.
			wasFlattered := c.resolved && !c.byGuard
			c.resolved, c.byGuard = true, c.spot == now && h.sawGuard && !wasFlattered
		}
	}
}

// reuse lets what a lens said of this very tree count again, as it may without a call.
func (s *site) reuse(now spot, tree string) {
	if h, ok := s.heard[tree]; ok {
		s.hear(now, tree, h)
	}
}

// mayBeTwoFindings reports whether a new finding may stand beside one that has come back.
func (s *site) mayBeTwoFindings() bool {
	return len(s.waivers)+len(s.refutations) > 0 || len(s.claims) != 1 || s.reopened && s.varied
}

// stands is rules 1 and 2: whether a claim is open on some work.
func (c *claim) stands(now work, n int, tree string) bool {
	if c.spot != now.spots[n] {
		return !c.edited && !c.resolved
	}
	return !c.resolved || slices.Contains(c.seenOn, tree) || c.byGuard && !now.guarded[n]
}

// waived is rules 3 and 4 for a waiver.
func (s *site) waived(at spot, critical bool) bool {
	return slices.ContainsFunc(s.waivers, func(w waiver) bool { return w.spot == at && !w.expired && (w.critical || !critical) })
}

// refuted is rules 3 and 4 for a refutation.
func (s *site) refuted(now refutation) bool { return slices.Contains(s.refutations, now) }

// mustHold reports whether the gate has to hold for the site.
func (s *site) mustHold(now work, n int, tree string, read refutation) bool {
	return !s.refuted(read) && slices.ContainsFunc(s.claims, func(c *claim) bool {
		return c.stands(now, n, tree) && !s.waived(now.spots[n], c.critical && c.spot == now.spots[n])
	})
}
