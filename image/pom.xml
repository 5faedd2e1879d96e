<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.weft</groupId>
  <artifactId>weft-image</artifactId>
  <version>0</version>
  <description>Packs what image/build has laid out. It is no module, and has no parent whose libraries Jib would add.</description>

  <build>
    <plugins>
      <plugin>
        <groupId>com.google.cloud.tools</groupId>
        <artifactId>jib-maven-plugin</artifactId>
        <version>3.5.2</version>
        <configuration>
          <from>
            <image>tar://${project.build.directory}/base.tar</image>
            <platforms>
              <platform>
                <architecture>${weft.architecture}</architecture>
                <os>linux</os>
              </platform>
            </platforms>
          </from>
          <extraDirectories>
            <!-- A layer each, the one that changes most last. -->
            <paths>
              <path>target/system</path>
              <path>target/runtime</path>
              <path>target/weft</path>
            </paths>
            <permissions>
              <permission><file>**/bin/*</file><mode>755</mode></permission>
              <permission><file>**/{ld-linux*,jspawnhelper,find-jdk}</file><mode>755</mode></permission>
              <permission><file>/tmp</file><mode>777</mode></permission>
            </permissions>
          </extraDirectories>
          <container>
            <entrypoint>weft</entrypoint>
            <args><arg>broker</arg></args>
            <user>10001:10001</user>
            <environment>
              <PATH>/usr/bin</PATH>
              <WEFT_JDK_PATH>/opt/java/jre</WEFT_JDK_PATH>
            </environment>
          </container>
          <outputPaths>
            <tar>${project.build.directory}/weft-image.tar</tar>
          </outputPaths>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
