package snapshot

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
)

// edit is a set of changes to snapshot files.
type edit struct {
	remove []string
	move   map[string]string // from, to
	write  map[string][]byte
}

// apply first writes all content to temporary files, so that a full disk changes nothing. It calls announce, which
// may still call the edit off, and from then on only renames and removes: no reader sees half a file.
func (e edit) apply(announce func() error) error {
	staged := map[string]string{} // temporary, final
	defer func() {
		for temporary := range staged {
			_ = os.Remove(temporary) // gone if all went well
		}
	}()
	for path, content := range e.write {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			path = target // a link stays a link
		}
		temporary := filepath.Join(filepath.Dir(path), ".snapshot-"+rand.Text()+".tmp")
		staged[temporary] = path
		if err := stage(temporary, path, content); err != nil {
			return err
		}
	}
	if err := announce(); err != nil {
		return err
	}
	// Old names go first, because on some file systems an old and a new name are the same file.
	for _, path := range e.remove {
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	for _, renames := range []map[string]string{e.move, staged} {
		for from, to := range renames {
			if err := os.Rename(from, to); err != nil {
				return err
			}
		}
	}
	return nil
}

func stage(temporary, final string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(temporary), 0o750); err != nil {
		return err
	}
	out, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	if old, err := os.Stat(final); err == nil {
		_ = out.Chmod(old.Mode().Perm()) // not every file system has modes
	}
	_, err = out.Write(content)
	return errors.Join(err, out.Sync(), out.Close())
}
