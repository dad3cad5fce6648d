package report

// CostUnknown reports whether the review called a model whose price is not known.
// Usage.CostUSD is then only a part of its cost, and may be 0.
func (r *Report) CostUnknown() bool {
	// A report from before Usage.CostUnknown says so only in its plan.
	unpriced := !r.Plan.Priced && r.Usage.Calls > 0 && r.Usage.CostUSD == 0
	return r.Usage.CostUnknown || unpriced
}
