package dev.weft.streams.state;

import dev.weft.streams.log.KeptMessages;
import dev.weft.streams.log.SequenceSet;

/**
 * Which messages a stream has, and which of those this disk lacks. The first is the same on every replica, whatever its disk has. So a
 * message that is missing for any reason is noticed, and can be fetched from another replica or else reported.
 */
public final class Holdings implements KeptMessages {
    /** Those that readers see. */
    public final SequenceSet live;

    /** Those that wait for their time, or are for one consumer. */
    public final SequenceSet hidden;

    /** Those of either kind that this disk lacks, and another may have. */
    public final SequenceSet wanted = new SequenceSet();

    /** Those that no disk has. */
    public final SequenceSet lost = new SequenceSet();

    /** Those that could not be read when the index was made, and so may have any subject. */
    public final SequenceSet unindexed = new SequenceSet();

    Holdings(Image image) {
        live = SequenceSet.decode(image.live());
        hidden = SequenceSet.decode(image.hidden());
    }

    @Override
    public long nextKept(long sequence) {
        return Math.min(live.ceiling(sequence), hidden.ceiling(sequence));
    }

    @Override
    public SequenceSet keptBetween(long from, long until) {
        return live.between(from, until).addAll(hidden.between(from, until));
    }

    @Override
    public boolean isKept(long sequence) {
        return live.contains(sequence) || hidden.contains(sequence);
    }

    public SequenceSet absent() {
        return wanted.copy().addAll(lost);
    }

    /** Returns those of them that were kept, and are on this disk. */
    SequenceSet delete(SequenceSet sequences) {
        SequenceSet kept = sequences.common(live);
        live.removeAll(kept);
        if (!unindexed.isEmpty()) {
            unindexed.removeAll(sequences);
        }
        if (!hidden.isEmpty()) {
            kept.addAll(sequences.common(hidden));
            hidden.removeAll(kept);
        }
        if (wanted.isEmpty() && lost.isEmpty()) {
            return kept;
        }
        SequenceSet absent = absent();
        wanted.removeAll(kept);
        lost.removeAll(kept);
        return kept.removeAll(absent);
    }
}
