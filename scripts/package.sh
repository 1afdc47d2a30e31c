# shellcheck shell=bash
# A Debian package of the product.

# The engine's libraries come from dpkg-shlibdeps. Programs are compiled by gcc, and port reads them with binutils.
package_dependencies() {
  local stage=$1
  mkdir -p "$stage/debian"
  touch "$stage/debian/control"
  (cd "$stage" && dpkg-shlibdeps -O usr/bin/pragmacc usr/lib/pragmacc/{pragmacc-engine,*.so}) | sed 's/^shlibs:Depends=//'
  rm -r "$stage/debian"
}

# make_package BUILD_FOLDER OUTPUT_FOLDER. Paths in an installation are relative, so any prefix can become /usr.
make_package() {
  local scratch stage version depends
  scratch=$(mktemp -d)
  stage=$scratch/package
  mkdir -p "$stage/DEBIAN" "$2"
  quietly meson install -C "$1" --no-rebuild --strip --destdir "$scratch/installed"
  mv "$(dirname "$(find "$scratch/installed" -type d -name bin)")" "$stage/usr"
  gzip -9n "$stage"/usr/share/man/man1/*.1
  version=$("$stage/usr/bin/pragmacc" version | cut -d' ' -f2)
  depends=$(package_dependencies "$stage")
  cat >"$stage/DEBIAN/control" <<END
Package: pragmacc
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: The pragmacc project
Installed-Size: $(du -sk "$stage/usr" | cut -f1)
Depends: $depends, gcc, libc6-dev, binutils, libclang-common-19-dev
Suggests: libopenmpi-dev, graphviz
Section: devel
Priority: optional
Description: compiler that makes the loops of existing C programs parallel
 pragmacc stands in for cc. It turns annotated loops into threaded, vectorised
 code, CUDA or MPI, and checks each pragma so that results keep their bits.
END
  chmod -R go=u-w "$stage"
  quietly dpkg-deb --root-owner-group --build "$stage" "$2"
  rm -r "$scratch"
  echo "Made $2/pragmacc_${version}_$(dpkg --print-architecture).deb"
}
