package eval

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/lensgate/lensgate/internal/ui/render"
)

// String returns the result for a terminal.
func (r *Result) String() string {
	var b strings.Builder
	line := func(format string, args ...any) { b.WriteString(render.Inert(fmt.Sprintf(format, args...)) + "\n") }
	line("%d of %d cases of %s (%s), matched by %s. Intervals are 95%%.", r.Scored, r.Cases, r.Set, r.Labelled, r.Matching)
	for _, c := range r.Configs {
		if r.Scored == 0 {
			break
		}
		line("")
		line("%s: model %s, %s", c.Name, c.Model, render.Plural(c.Failed, "failed review"))
		writeTable(&b, c.Scores, "")
	}
	if r.Difference != nil && r.Scored > 0 {
		line("")
		line("%s less %s. An interval that holds 0 shows no difference.", r.Configs[1].Name, r.Configs[0].Name)
		writeTable(&b, r.Difference, "+")
	}
	for _, c := range r.Configs {
		for _, o := range c.Outcomes {
			for _, file := range o.Waiting {
				line("waiting: %s (%s): %s", o.Case, c.Name, file)
			}
			if o.Unscored != "" && o.Waiting == nil {
				line("not scored: %s (%s): %s", o.Case, c.Name, o.Unscored)
			}
		}
	}
	for _, note := range r.Notes {
		line("note: %s", note)
	}
	if r.Waiting > 0 {
		line("Waiting for the answers to %s. Save the reply to each KEY%s beside it as KEY%s, and run this command again.",
			render.Plural(r.Waiting, "prompt"), promptSuffix, answerSuffix)
	}
	return b.String()
}

func writeTable(b *strings.Builder, scores []Scores, sign string) {
	w := tabwriter.NewWriter(b, 0, 0, 3, ' ', 0)
	_, _ = fmt.Fprintln(w, "lens\tprecision\trecall\tfalse holds\tUSD a case")
	show := func(f Figure, digits string) string {
		if f.Of == 0 {
			return "-"
		}
		number := "%" + sign + digits
		return fmt.Sprintf(number+" ("+number+" to "+number+")", f.Value, f.Low, f.High)
	}
	for _, s := range scores {
		cost := show(s.Cost, ".4f")
		if s.CostUnknown {
			cost = "unknown"
		}
		_, _ = fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\n",
			s.Lens, show(s.Precision, ".2f"), show(s.Recall, ".2f"), show(s.FalseHolds, ".2f"), cost)
	}
	_ = w.Flush()
}
