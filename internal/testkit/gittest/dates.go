package gittest

// FixDates gives later commits a fixed date, so that the same steps always make the same ids.
// Stored fixtures name those ids, so the date must not change.
func (r *Repo) FixDates() {
	r.Env = append(r.Env, "GIT_AUTHOR_DATE=2025-01-01T00:00:00Z", "GIT_COMMITTER_DATE=2025-01-01T00:00:00Z")
}
