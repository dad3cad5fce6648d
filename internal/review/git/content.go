package git

import "context"

// Content returns at most limit bytes of the blob with some id.
func (r *Repo) Content(ctx context.Context, blob string, limit int) ([]byte, error) {
	return r.blobs.read(ctx, r, blob, limit)
}
