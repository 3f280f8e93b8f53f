<?xml version="1.0" encoding="UTF-8"?>
<!-- The jars that .ci/nextflow runs. It sets nextflow.version. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>splicewire</groupId>
  <artifactId>nextflow-jars</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <dependencyManagement>
    <dependencies>
      <!-- 25.04.4 asks for a release of its parser that was not published. -->
      <dependency>
        <groupId>io.nextflow</groupId>
        <artifactId>nf-lang</artifactId>
        <version>25.04.0</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>io.nextflow</groupId>
      <artifactId>nextflow</artifactId>
      <version>${nextflow.version}</version>
      <exclusions>
        <!-- Published elsewhere, and needed by none of the executors that the tests run. -->
        <exclusion>
          <groupId>io.seqera</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
