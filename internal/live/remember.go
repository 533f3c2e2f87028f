package live

import "sync"

// Remember makes a function a Query: each key is read once, however many callers ask for it and whenever they do.
func Remember[K comparable, V any](read func(K) (V, error)) Query[K, V] {
	var lock sync.Mutex
	results := map[K]func() (V, error){}
	return func(key K) (V, error) {
		lock.Lock()
		if results[key] == nil {
			results[key] = sync.OnceValues(func() (V, error) { return read(key) })
		}
		result := results[key]
		lock.Unlock()
		return result()
	}
}

// Warm reads some keys at once, so that later calls of the query need not wait for each other.
func (q Query[K, V]) Warm(keys ...K) {
	var group sync.WaitGroup
	for _, key := range keys {
		group.Go(func() { _, _ = q(key) }) // the later call gets the error
	}
	group.Wait()
}
