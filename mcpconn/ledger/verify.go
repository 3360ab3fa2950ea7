package ledger

import (
	"context"
	"fmt"
	"math"
)

// Proof is what [Ledger.Verify] found.
type Proof struct {
	Records int64 `json:"records"`
	// Head is the last record's hash. Kept elsewhere, it can later show that the chain was not rewritten.
	Head string `json:"head"`
	// Fault is the first break in the chain, or empty.
	Fault string `json:"fault,omitempty"`
}

// Verify walks the whole chain. If anchor is not empty, one of the records must have that hash.
func (l *Ledger) Verify(ctx context.Context, anchor string) (Proof, error) {
	var proof Proof
	last, err := l.Newest(ctx)
	if err != nil {
		return proof, err
	}
	for next, err := range l.entries(ctx, tables.entriesAfter, math.MinInt64) {
		switch {
		case err != nil:
			return proof, err
		case next.seq != proof.Records+1:
			proof.Fault = fmt.Sprintf("record %d was removed", proof.Records+1)
			return proof, nil
		case next.hash != chainHash(proof.Head, next.text):
			proof.Fault = fmt.Sprintf("record %d was edited", next.seq)
			return proof, nil
		case next.hash == anchor:
			anchor = ""
		}
		proof.Records, proof.Head = next.seq, next.hash
	}
	if proof.Records < last {
		proof.Fault = fmt.Sprintf("record %d was removed", proof.Records+1)
	} else if anchor != "" {
		proof.Fault = "no record has the hash " + anchor + ": the chain was cut short or rewritten"
	}
	return proof, nil
}
