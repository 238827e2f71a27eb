# Builds and checks the image with no container engine and no image registry.
# Needs root, buildah and debootstrap.
IMAGE_DIR ?= $(CURDIR)/build/image
CERTIFICATES ?= /etc/ssl/certs
BUILDAH := buildah --root $(IMAGE_DIR)/storage --runroot $(IMAGE_DIR)/run --storage-driver vfs

.PHONY: image image-check

image: $(IMAGE_DIR)/.base
	$(BUILDAH) bud --isolation chroot --pull-never --format docker \
		--build-arg BASE=localhost/varstar-base \
		--volume $(CERTIFICATES)/ca-certificates.crt:/etc/ssl/certs/ca-certificates.crt:ro \
		--tag varstar-dash .
	$(BUILDAH) rmi --prune

image-check: image .venv/.installed-dev
	BUILDAH='$(BUILDAH)' $(BIN)/pytest tests/serving/check_image.py

$(IMAGE_DIR)/.base:
	mkdir -p $(IMAGE_DIR)
	debootstrap --variant=minbase --include=python3,python3-venv,ca-certificates \
		bookworm $(IMAGE_DIR)/debian
	rm $(IMAGE_DIR)/debian/var/cache/apt/archives/*.deb
	base=$$($(BUILDAH) from scratch) && $(BUILDAH) add -q $$base $(IMAGE_DIR)/debian / \
		&& $(BUILDAH) commit -q --rm $$base varstar-base
	rm -r --one-file-system $(IMAGE_DIR)/debian
	touch $@
