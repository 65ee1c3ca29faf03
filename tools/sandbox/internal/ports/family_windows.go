package ports

// OfFamilies finds nothing on Windows.
func OfFamilies([]int) Listeners { return nil }
