package command

// A headWriter keeps the start of what is written to it, and calls onFull when there is more.
type headWriter struct {
	limit  int
	onFull func()
	text   []byte
	full   bool
}

func (h *headWriter) Write(p []byte) (int, error) {
	room := h.limit - len(h.text)
	h.text = append(h.text, p[:min(len(p), room)]...)
	if len(p) > room {
		h.full = true
		h.onFull()
	}
	return len(p), nil
}

// A tailWriter keeps the end of what is written to it.
type tailWriter struct{ text []byte }

func (t *tailWriter) Write(p []byte) (int, error) {
	const kept = 8 << 10
	t.text = append(t.text, p...)
	t.text = t.text[max(len(t.text)-kept, 0):]
	return len(p), nil
}
