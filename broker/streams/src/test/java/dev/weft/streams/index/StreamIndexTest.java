package dev.weft.streams.index;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.protocol.stream.Slice;
import dev.weft.protocol.stream.StoreHeaders;
import dev.weft.streams.disk.Disk;
import dev.weft.streams.disk.Limits;
import dev.weft.streams.disk.LruCache;
import dev.weft.streams.disk.RealDisk;
import dev.weft.streams.disk.StreamFiles;
import dev.weft.streams.disk.WriteBuffer;
import dev.weft.streams.log.SequenceSet;
import dev.weft.streams.log.StoredMessage;
import java.io.IOException;
import java.nio.file.Path;
import org.agrona.CloseHelper;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StreamIndexTest {
    private final SequenceSet live = new SequenceSet();

    private final StreamIndex.Owner keepingAll = new StreamIndex.Owner() {
        @Override
        public long timeOfId(long sequence, long timeMs) {
            return timeMs;
        }

        @Override
        public long oldestIdMs() {
            return 0;
        }

        @Override
        public long nextKept(long sequence) {
            return live.ceiling(sequence);
        }

        @Override
        public SequenceSet keptBetween(long from, long until) {
            return live.between(from, until);
        }

        @Override
        public boolean isKept(long sequence) {
            return live.contains(sequence);
        }
    };

    @Test
    void largeFilesAreMergedThoughASmallOneHasComeBehindThem(@TempDir Path directory) throws IOException {
        Limits limits = Limits.of(1 << 20);
        var files = new StreamFiles(
                directory,
                new RealDisk(),
                new LruCache<Path, Disk.File>(16, file -> 1, CloseHelper::quietClose),
                new WriteBuffer(limits));
        var pages = new LruCache<Page.Place, Page>(limits.pageBytes(), Page::memoryBytes, page -> {});
        var index = new StreamIndex(files, pages, limits, keepingAll, StreamIndex.Saved.EMPTY);
        for (int subjects : new int[] {1000, 1000, 1000, 1000, 10}) {
            for (int i = 0; i < subjects; i++) {
                long sequence = index.next();
                var message =
                        new StoredMessage(sequence, ("key." + sequence).getBytes(UTF_8), 0, Slice.of(new byte[0]));
                live.add(sequence);
                index.add(message, new StoreHeaders().read(message.body()), 0);
            }
            index.flush();
        }

        index.upkeep(Long.MAX_VALUE, Long.MAX_VALUE);

        assertThat(index.save().runs()).extracting(Run.Saved::entries).containsExactly(4000L, 10L);
        assertThat(new IndexQueries(index, keepingAll, live, new SequenceSet()).last("key.1500".getBytes(UTF_8)))
                .isEqualTo(1500);
        files.close();
    }
}
