package console

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/lensgate/lensgate/internal/ui/desk"
)

// addressFile is where a running console leaves the address that takes outlines. It is "" outside a repository.
func addressFile(d *desk.Desk) string {
	if d.Repo == nil {
		return ""
	}
	return filepath.Join(d.Repo.CommonDir, "lensgate-console")
}

// An outline is an agent's topics for a person's reply to a thread.
type outline struct {
	Thread int64    `json:"thread"`
	Topics []string `json:"topics"`
}

func (c *Console) takeOutline(w http.ResponseWriter, r *http.Request) {
	var o outline
	err := json.NewDecoder(r.Body).Decode(&o)
	if err == nil {
		err = c.desk.SetOutline(r.Context(), o.Thread, o.Topics)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
}

// PassOutline hands an outline to the repository's running console, and reports whether one took it.
func PassOutline(d *desk.Desk, thread int64, topics []string) bool {
	address, _ := os.ReadFile(addressFile(d))
	if !bytes.HasPrefix(address, []byte("http://127.0.0.1:")) {
		return false
	}
	data, _ := json.Marshal(outline{thread, topics})
	client := &http.Client{Timeout: 30 * time.Second}
	response, err := client.Post(string(address), "application/json", bytes.NewReader(data))
	if err != nil {
		return false
	}
	err = response.Body.Close()
	return err == nil && response.StatusCode == http.StatusOK
}
