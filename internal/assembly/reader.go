package assembly

import (
	"fmt"
	"io"
	"os"

	"github.com/ekskit/ekskit/internal/text"
)

const (
	// CloudFormation takes 1 MB, which grows with indentation and doubles in UTF-16.
	maxFileBytes  = 16 << 20
	maxTotalBytes = 128 << 20
	// leastCharge bounds the number of reads, since nested stacks may name one small file many times over.
	leastCharge = 4 << 10
)

// Reader reads the files of one side of a comparison, within one limit on their total size.
type Reader struct{ spent int64 }

// CheckSizes refuses files that are over the limits, before any time goes into parsing them.
func (r *Reader) CheckSizes(paths []string) error {
	trial := *r
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		if !info.Mode().IsRegular() { // a pipe that nobody writes to would hang
			return fmt.Errorf("%s is not a regular file; move it away", path)
		}
		if err := trial.chargeFile(path, info.Size()); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) chargeFile(path string, size int64) error {
	if size > maxFileBytes {
		return fmt.Errorf("%s is over %d MB, the limit for one file; check that it is the right one", path, maxFileBytes>>20)
	}
	return r.charge(path, max(size, leastCharge))
}

func (r *Reader) charge(path string, size int64) error {
	if r.spent += size; r.spent > maxTotalBytes {
		return fmt.Errorf("%s takes the files past %d MB, the limit for their total; compare fewer stacks at a time", path, maxTotalBytes>>20)
	}
	return nil
}

// read returns a file as UTF-8. It does not go by the stated size, which a pipe lacks.
func (r *Reader) read(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }() // it was only read
	raw, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err == nil {
		err = r.chargeFile(path, int64(len(raw)))
	}
	if err != nil {
		return "", err
	}
	return text.Clean(string(raw)), nil
}
