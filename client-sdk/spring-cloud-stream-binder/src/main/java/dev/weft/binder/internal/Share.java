package dev.weft.binder.internal;

import dev.weft.client.stream.ConsumerInfo;
import dev.weft.client.stream.StoredMessage;
import dev.weft.spring.SpringHeaders;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * What one of a group's consumers has handled: the partitions whose number, modulo the count, is its index. The binder makes only whole
 * ones, and finds the others in streams whose groups had a consumer for each instance.
 */
record Share(int index, int count) {
    private static final int MAX_COUNT = 1024;
    static final Share WHOLE = new Share(0, 1);

    /** Empty if the consumer is not this group's. A long name keeps only a checksum of its share, so each is tried. */
    static Optional<Share> of(ConsumerInfo consumer, String group) {
        if (consumer.name().equals(Names.of(group))) {
            return Optional.of(WHOLE);
        }
        if (consumer.name().startsWith(Names.stem(group + " "))) {
            Predicate<String> isItsText = Names.madeFrom(consumer.name());
            for (int count = 1; count <= MAX_COUNT; count++) {
                for (int index = 0; index < count; index++) {
                    var share = new Share(index, count);
                    String text = share.textFor(group);
                    if (isItsText.test(text) || isItsText.test(text + " " + consumer.filter())) {
                        return Optional.of(share);
                    }
                }
            }
        }
        return Optional.empty();
    }

    /** A message that has no partition is in the first. */
    boolean has(StoredMessage stored) {
        if (count == 1) {
            return true;
        }
        String text = stored.message().headers().getOrDefault(SpringHeaders.PARTITION, "");
        int partition = text.matches("[0-9]{1,9}") ? Integer.parseInt(text) : 0;
        return partition % count == index;
    }

    private String textFor(String group) {
        return count == 1 ? group : group + " " + index + " of " + count;
    }
}
