package dev.weft.cli.doctor;

import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;

/** The file system that a directory is on, or will be. */
record Volume(Path mountPoint, String type, long totalBytes, long freeBytes) {
    static Volume of(Path directory) throws IOException {
        Path top = Directory.nearestVisible(directory).toRealPath();
        FileStore store = Files.getFileStore(top);
        Object device = Files.getAttribute(top, "unix:dev");
        while (top.getParent() != null && device.equals(Files.getAttribute(top.getParent(), "unix:dev"))) {
            top = top.getParent();
        }
        return new Volume(top, store.type(), store.getTotalSpace(), store.getUsableSpace());
    }
}
