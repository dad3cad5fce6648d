package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os/exec"
	"sync"
)

// blobReader keeps one git cat-file running, since a large change asks for
// thousands of files.
type blobReader struct {
	mu  sync.Mutex
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

func (b *blobReader) read(ctx context.Context, r *Repo, id string, limit int) ([]byte, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	data, err := b.fetch(context.WithoutCancel(ctx), r, id, limit)
	if err != nil {
		b.stop() // its output is out of step now
		return nil, fmt.Errorf("read object %s: %w", id, err)
	}
	return data, nil
}

func (b *blobReader) fetch(ctx context.Context, r *Repo, id string, limit int) ([]byte, error) {
	if b.cmd == nil {
		cmd, _ := r.command(ctx, "cat-file", "--batch")
		in, err := cmd.StdinPipe()
		if err != nil {
			return nil, err
		}
		out, err := cmd.StdoutPipe()
		if err != nil {
			return nil, err
		}
		if err := cmd.Start(); err != nil {
			return nil, err
		}
		b.cmd, b.in, b.out = cmd, in, bufio.NewReader(out)
	}
	if _, err := fmt.Fprintln(b.in, id); err != nil {
		return nil, err
	}
	header, err := b.out.ReadString('\n')
	if err != nil {
		return nil, err
	}
	var size int
	if _, err := fmt.Sscanf(header, id+" blob %d", &size); err != nil {
		return nil, fmt.Errorf("git cat-file answered %q", header)
	}
	data := make([]byte, min(size, limit))
	if _, err := io.ReadFull(b.out, data); err != nil {
		return nil, err
	}
	_, err = b.out.Discard(size - len(data) + 1)
	return data, err
}

func (b *blobReader) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.stop()
}

func (b *blobReader) stop() {
	if b.cmd != nil {
		_ = b.in.Close()
		_ = b.cmd.Process.Kill()
		_ = b.cmd.Wait()
		b.cmd = nil
	}
}
