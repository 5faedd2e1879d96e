package dev.weft.cli.doctor;

import dev.weft.cli.doctor.Setup.Place;
import dev.weft.fabric.Platform;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Examines the shared-memory directories. Those on one volume share its space. */
final class Directories {
    private Directories() {}

    static List<Finding> examine(List<Place> places, Predicate<Path> hasBroker, Account user) {
        if (Platform.current() != Platform.LINUX) {
            return unchecked("The doctor knows only Linux's.");
        }
        try {
            List<Finding> findings = volumes(places, hasBroker, user);
            for (Place place : places) {
                Group group = place.group() == null ? null : Group.named(place.group(), user);
                var check = new PermissionsCheck(Directory.of(place.directory()), group, user);
                findings.addAll(check.judge(hasBroker.test(place.directory())));
            }
            return findings;
        } catch (IOException e) {
            return unchecked("The file system gives no answer: " + e.getMessage() + ".");
        }
    }

    private static List<Finding> volumes(List<Place> places, Predicate<Path> hasBroker, Account user)
            throws IOException {
        Map<Path, List<Place>> byMountPoint = new LinkedHashMap<>();
        for (Place place : places) {
            byMountPoint
                    .computeIfAbsent(Volume.of(place.directory()).mountPoint(), _ -> new ArrayList<>())
                    .add(place);
        }
        var findings = new ArrayList<Finding>();
        for (List<Place> neighbours : byMountPoint.values()) {
            List<Tenant> tenants = neighbours.stream()
                    .map(place -> Tenant.of(place.directory(), place.maxClients(), hasBroker.test(place.directory())))
                    .toList();
            Path first = neighbours.getFirst().directory();
            findings.addAll(SharedMemoryCheck.judge(first, Volume.of(first), tenants, user));
        }
        return findings;
    }

    private static List<Finding> unchecked(String why) {
        return List.of(Finding.notChecked(SharedMemoryCheck.NAME, why), Finding.notChecked(PermissionsCheck.NAME, why));
    }
}
