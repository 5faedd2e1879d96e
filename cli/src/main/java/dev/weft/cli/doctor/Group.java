package dev.weft.cli.doctor;

import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.attribute.GroupPrincipal;
import java.nio.file.attribute.UserPrincipalLookupService;
import java.nio.file.attribute.UserPrincipalNotFoundException;

/**
 * A Unix group that the settings name.
 *
 * @param name or its number
 * @param hasUser whether the user who runs the doctor is in it
 */
record Group(String name, boolean exists, boolean hasUser) {
    static Group named(String name, Account user) throws IOException {
        UserPrincipalLookupService groups = FileSystems.getDefault().getUserPrincipalLookupService();
        try {
            GroupPrincipal wanted = groups.lookupPrincipalByGroupName(name);
            for (long gid : user.groups()) {
                if (wanted.equals(groups.lookupPrincipalByGroupName(Integer.toString((int) gid)))) {
                    return new Group(name, true, true);
                }
            }
            return new Group(name, true, false);
        } catch (UserPrincipalNotFoundException e) {
            return new Group(name, false, false);
        }
    }
}
