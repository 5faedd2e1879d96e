package dev.weft.benchmarks.wire;

/** A load on a path: a row of the tables. */
enum Trial {
    TRIP_LINK(Load.ROUND_TRIP, Path.LINK),
    TRIP_PACKET_LINK(Load.ROUND_TRIP, Path.PACKET_LINK),
    TRIP_LIBRARY(Load.ROUND_TRIP, Path.LIBRARY),
    TRIP_TCP(Load.ROUND_TRIP, Path.TCP),
    JUMBO_LINK(Load.JUMBO, Path.LINK),
    JUMBO_LIBRARY(Load.JUMBO, Path.LIBRARY),
    JUMBO_TCP_OFF(Load.JUMBO, Path.TCP_WITHOUT_OFFLOADS),
    JUMBO_TCP(Load.JUMBO, Path.TCP),
    BULK_LINK(Load.BULK, Path.LINK),
    BULK_PACKET_LINK(Load.BULK, Path.PACKET_LINK),
    BULK_LOSSY_LINK(Load.BULK, Path.LOSSY_LINK),
    BULK_LIBRARY(Load.BULK, Path.LIBRARY),
    BULK_LOSSY_LIBRARY(Load.BULK, Path.LOSSY_LIBRARY);

    private final Load load;
    private final Path path;

    enum Load {
        ROUND_TRIP("64 bytes there and back", 64, 1500),
        KIB_TRIP("1 KiB there and back", 1 << 10, 1500),
        FRAME_TRIP("16 KiB there and back", 1 << 14, 1500),
        BATCH_TRIP("64 KiB there and back", 1 << 16, 1500),
        JUMBO("1 MiB messages, MTU 9000", 1 << 20, 9000),
        BULK("1 MiB messages, MTU 1500", 1 << 20, 1500);

        private final String title;
        private final int size;
        private final int mtu;

        Load(String title, int size, int mtu) {
            this.title = title;
            this.size = size;
            this.mtu = mtu;
        }

        String title() {
            return title;
        }

        int size() {
            return size;
        }

        int mtu() {
            return mtu;
        }

        boolean isRoundTrip() {
            return this != JUMBO && this != BULK;
        }
    }

    enum Path {
        LINK("Weft link"),
        PACKET_LINK("Weft link, without AF_XDP"),
        LOSSY_LINK("Weft link, 1% of frames lost each way"),
        LIBRARY("Open-MX library"),
        LOSSY_LIBRARY("Open-MX library, 1% of frames lost each way"),
        OFI_TCP("tcp"),
        OFI_SHM("shm"),
        TCP("Bare TCP in Java"),
        TCP_WITHOUT_OFFLOADS("Bare TCP in Java, segmentation offloads off");

        private final String title;

        Path(String title) {
            this.title = title;
        }

        String title() {
            return title;
        }

        boolean isLossy() {
            return this == LOSSY_LINK || this == LOSSY_LIBRARY;
        }
    }

    Trial(Load load, Path path) {
        this.load = load;
        this.path = path;
    }

    Load load() {
        return load;
    }

    Path path() {
        return path;
    }
}
