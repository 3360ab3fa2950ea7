package list

// generation is how many entries a cache takes before it forgets those that it was not asked for meanwhile.
const generation = 256

// Cache remembers what was drawn lately. The key must hold all that the drawing depends on. The zero value is ready.
type Cache[K comparable, V any] struct {
	young, old map[K]V
}

// Get gives the value for key, and calls draw if it has none.
func (c *Cache[K, V]) Get(key K, draw func() V) V {
	value, ok := c.young[key]
	if ok {
		return value
	}
	if value, ok = c.old[key]; !ok {
		value = draw()
	}
	if c.young == nil || len(c.young) >= generation {
		c.young, c.old = make(map[K]V), c.young
	}
	c.young[key] = value
	return value
}
